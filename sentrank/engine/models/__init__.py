"""The learned models, and the features that each of them weighs."""

"""From text to sentences, words and terms."""

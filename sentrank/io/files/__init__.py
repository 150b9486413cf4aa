"""Where the bytes are: paths, folders, pipes and URLs, for reading and for writing."""

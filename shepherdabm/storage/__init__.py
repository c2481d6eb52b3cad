"""Our own formats, their versions, and the one way in which files are written."""

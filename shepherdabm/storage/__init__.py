"""Our own formats and their versions: saved runs, and folders of work that can be resumed."""

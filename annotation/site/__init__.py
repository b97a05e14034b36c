"""How Goldspan runs: settings, URLs, the web server and the workers."""

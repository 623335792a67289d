"""The `origami-tune` command: from a model or a log to the config files that a server loads."""

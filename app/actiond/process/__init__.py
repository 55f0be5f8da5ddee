"""Starting, restarting and killing the processes of a service."""

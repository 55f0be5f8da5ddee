"""Actions, templates, policy and the lifecycle, with no I/O."""

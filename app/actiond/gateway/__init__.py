"""The HTTP face of the service. It keeps no state, and never imports user code."""

"""The gateways, pools and workers that are connected, and what their messages do."""

"""The systems that actiond is compared with, and what starts them."""

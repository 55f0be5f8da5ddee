"""The one writer: it stores each change, and then answers, assigns and publishes."""

"""The workers that come with actiond, built on its public API alone."""

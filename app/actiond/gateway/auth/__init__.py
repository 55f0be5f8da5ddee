"""Decides who is calling, and whether they may."""

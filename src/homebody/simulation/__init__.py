"""Scripted people in furnished rooms, rendered with their exact truth."""

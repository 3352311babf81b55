"""Searching prompts, replies, transcripts, records and file names."""

"""Reads pages that need JavaScript, in a local Chromium that has no network of its own."""

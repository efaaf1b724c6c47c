"""What every call runs on: the loop thread, the call context, single flight and workers."""

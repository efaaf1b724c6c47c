"""Reading a whole site from one address. It is imported at first use."""

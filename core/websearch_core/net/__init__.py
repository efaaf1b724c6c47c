"""The event loop thread, the connection pool, and what keeps secrets and cassettes right on the wire."""

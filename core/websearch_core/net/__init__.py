"""The wire: connections, the address guard, bodies and secrets."""

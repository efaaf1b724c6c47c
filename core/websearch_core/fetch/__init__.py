"""Reading pages: the client, its pipeline and readers, and the crawler."""

"""Pure functions over text: cleaning, links, dates and what people type."""

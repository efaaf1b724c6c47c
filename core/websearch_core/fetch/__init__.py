"""Reading one page: the address guard, the download, extraction and passages."""

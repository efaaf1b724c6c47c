"""What engines and hosted readers share: keys, addresses, sending and failures."""

"""What source code defines, uses and may change, judged unrun. Imports only data."""

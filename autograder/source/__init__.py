"""What Python source defines, uses and may change, judged without running it. Imports nothing."""

"""dsh, the DeepSeek Harness."""

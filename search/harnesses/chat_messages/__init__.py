"""Plain lists of OpenAI or Anthropic messages."""

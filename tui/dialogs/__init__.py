"""The windows that open over the workspace. Each is imported when it is first wanted."""

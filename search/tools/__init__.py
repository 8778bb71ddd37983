"""The pipeline that every call takes, and the default profile's tools."""

"""The list of a reply's rows, the line below them, and the groups that the reply hid."""

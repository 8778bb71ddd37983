"""`grepglass demo`: a sample repository, a sample session in it, and a tour of both."""

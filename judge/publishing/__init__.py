"""From a stored run to what the public may see, and back again in an audit."""

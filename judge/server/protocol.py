"""What the server and `judge submit --server` agree on."""

TOKEN_VARIABLE = "JUDGE_TOKEN"
EXECUTABLE = "application/x-executable"  # the content type of a file that has that mode

"""Every submission: who sent it, for which problem, when it was received, and its bytes."""

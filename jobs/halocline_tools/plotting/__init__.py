"""halocline-plot. Its readers describe sheets of charts and images, and `drawing` alone turns them into pictures."""

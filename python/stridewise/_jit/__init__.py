"""`jit`: traces a function, groups its nodes into chains, and keeps a program that runs them."""

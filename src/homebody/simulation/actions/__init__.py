"""What a script can ask for. Each verb is a function, and its parameters are the words that may follow."""

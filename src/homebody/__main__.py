from homebody.cli import main

main()

from orature.cli.app import main

main()

from windfall.cli.main import main

main()

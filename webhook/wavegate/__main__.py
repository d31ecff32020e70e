from wavegate.cli.main import main

main()

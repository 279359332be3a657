from realitybench.cli.main import main

main()

from softlexicon.cli import main

main()

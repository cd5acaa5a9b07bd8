from sessionsite.command import main

main()

from pydes.cli import main

main()

from annotation.commands import main

main(prog_name="goldspan")

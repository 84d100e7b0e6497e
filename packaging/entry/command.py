import sys

from selshift.cli.main import main

sys.exit(main())

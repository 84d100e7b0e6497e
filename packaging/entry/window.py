import sys

from selshift_gui.main import main

sys.exit(main())

from reglib.cli import main

raise SystemExit(main())

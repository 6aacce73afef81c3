from signspot.cli.main import main

raise SystemExit(main())

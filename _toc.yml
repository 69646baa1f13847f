format: jb-book
root: book/index
parts:
- caption: Getting started
  numbered: 1
  chapters:
  - file: book/first-study
  - file: book/linguistics
  - file: book/corpora
- caption: Recency
  numbered: 1
  chapters:
  - file: book/recency-taxonomy
  - file: book/recency-models
  - file: book/forward-search
- caption: Systems
  numbered: 1
  chapters:
  - file: book/grec-revisited
  - file: book/feature-importance
  - file: book/language-models
  - file: book/leaderboard
- caption: Weighing the evidence
  numbered: 1
  chapters:
  - file: book/bayesian-comparison
  - file: book/generalisation
  - file: book/theories
  - file: book/human-variation
  - file: book/in-advance
  - file: book/findings
- caption: Generating text
  numbered: 1
  chapters:
  - file: book/generative-models
  - file: book/gender
  - file: book/words
- caption: Other languages, other forms
  numbered: 1
  chapters:
  - file: book/across-languages
  - file: book/beyond-three-forms
- caption: Going further
  numbered: 1
  chapters:
  - file: book/extending
- caption: Reference
  chapters:
  - file: book/running
  - file: book/your-own-text
  - file: book/parsing
  - file: book/experiment
  - file: book/languages
  - file: book/writing
  - file: book/teaching
  - file: book/extensions
  - file: book/your-own-chapter
  - file: book/commands
  - file: book/library
  - file: book/data
  - file: book/speed
  - file: book/contributing
  - file: book/glossary
  - file: book/bibliography
- caption: Audits
  chapters:
  - file: book/leaks
  - file: book/tables-2020
  - file: book/tables-2023
  - file: book/claims

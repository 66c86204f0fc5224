"""What the checker says, apart from the slips. The Japanese is in `locale/ja/checking.toml`."""

RIGHT = "Right."
NOT_YET = "Not yet."
NOT_ATTEMPTED = "Not attempted."
SAVED = "Saved."
NOT_SAVED = "Not saved."

BLANK = "Replace each ... with your answer, run that cell, then run this one again."
BLANK_FUNCTION = "Your function returns nothing yet. End it with return and the value."
NO_DIAGNOSIS = "Go through your working one step at a time, or open the next hint."
WRONG_CHOICE = "Read the options again, or open the next hint."
SOME_CHOICES = "What you chose is true, but it is not all that is true."
MORE_DIGITS = "This is rounded too far. Give {digits} significant digits, or do not round."
MORE_DECIMALS = (
    "This is rounded too far. Give the decimal places asked for ({decimals}), or do not round."
)
DO_NOT_ROUND = "This is close, but rounded. Return the value without rounding it."
WHOLE_NUMBER = "The answer is a whole number."
NAN = "Your answer holds nan. Look for missing values, 0/0, or the log of a negative number."
INFINITE = "Your answer holds inf. Look for an overflow, a division by zero, or the log of zero."
PARTLY_RIGHT = (
    "Only {right} of the {total} values are right. The first wrong one is number {first}."
)
SOME_INPUTS = "Your function is right for some inputs only. Try small and extreme cases by hand."
SOME_RETURNS = "Your function returns nothing for some inputs. Does every branch end in return?"

WANT_NUMBERS = "This question takes numbers, but it was given a value of type {type}."
WANT_ONE_NUMBER = "This question takes one number, but it was given {found}."
WANT_LENGTH = "This question takes {wanted} values, but it was given {found}."
WANT_NAMES = "The values should be named {wanted}, but they are named {found}."
WANT_FUNCTION = "This question takes the function itself. Pass its name, with no brackets after it."
WANT_VALUE = "This is a function. Call it, and pass the value that it returns."
WANT_LETTER = 'Give one of the letters {options} in quotes, as in "X".'
WANT_LETTERS = 'Give one or more of the letters {options} in quotes, as in "X, Y".'
NOT_A_NUMBER = "{text} cannot be read as a number. Write it as Python does, as in 1234.5 or 1.2e-3."
TOO_MANY = "This answer has more than {limit} values, far more than the question takes."
WRONG_ARGUMENTS = "Your function should take these arguments, in this order: {arguments}."
RAISED = "Your function stopped with {error}. Call it yourself to see where."
WRONG_OUTPUT = (
    "Your function returns the wrong number of values. Is a sum missing, or one too many?"
)

NOT_FETCHED = (
    "The data have not been fetched under your ID. "
    'Run the cell with check.data("{name}"), and work from what it gives.'
)
OTHER_DATA = (
    "This would be right for another ID's data. Run your answer's cell again, with your own data."
)
OUTSIDE_VALUE = (
    "Your function reads {names} from outside itself. "
    "The check tries it on other inputs, so it should work from its arguments."
)

UNKNOWN_QUESTION = "There is no question {name}. The nearest is {nearest}."
UNKNOWN_EXERCISE = "There is no exercise {name}. The nearest is {nearest}."
NO_DATA = "Exercise {name} has no data of its own. Its text says what to use."
UNQUOTED_ID = 'Python read STUDENT_ID as {value}. Put it in quotes, as in STUDENT_ID = "{id}".'
LONG_ID = "STUDENT_ID is longer than {limit} characters. Give only your ID."

TOTAL = "Your total: {right} of {total}."
LEFT_WRONG = "Not yet right: {names}"
LEFT_UNSAVED = "Not saved: {names}"
LEFT_BLANK = "Not attempted: {names}"
LEFT_HIDDEN = (
    "These checks show no output, so they earn no marks. "
    "Remove %%capture or clear_output(), and run them again: {names}"
)
LEFT_UNCHECKED = "Not checked since the kernel started: {names}"
SAVED_TOTAL = "Answers saved: {right} of {total}."
NO_ID = "STUDENT_ID is empty. If this is to be handed in, fill it in and run all the cells again."
WHICH_CHAPTER = "Give the chapter, as in check.total(7)."

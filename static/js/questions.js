// Forms of questions: what is sent is what the card shows.
const questions = (() => {
  const OWN_ANSWER = "textarea, input:not([type])";
  const lastWarning = new WeakMap();

  const shownQuestions = (form) => [...form.querySelectorAll("fieldset:not([data-user-off])")];

  // A question with one answer takes an option or the person's own words, whichever came last. Words that an option
  // has replaced stay in their field, struck through, and are not sent.
  const replacedField = (question) =>
    question.querySelector("[type=radio]:checked") ? question.querySelector(OWN_ANSWER) : null;

  function answersIn(question) {
    const fields = [...question.querySelectorAll(`:checked, ${OWN_ANSWER}`)];
    return fields
      .filter((field) => field !== replacedField(question))
      .map((field) => field.value.trim())
      .filter(Boolean);
  }

  // All that the person has answered on a card, in one line.
  function answersOn(card) {
    const answers = shownQuestions(card).map((question) => answersIn(question).join(", "));
    answers.push(card.querySelector("[name=answer]")?.value.trim());
    return answers.filter(Boolean).join("; ");
  }

  // Shows each question only while its conditions on the earlier answers hold.
  function showDependent(form) {
    const answersByKey = {};
    const holds = ({ key, op, value }) =>
      answersByKey[key]?.length && answersByKey[key].includes(String(value)) === (op === "eq");
    for (const question of form.querySelectorAll("fieldset")) {
      const shown = JSON.parse(question.dataset.when ?? "[]").every(holds);
      question.toggleAttribute("data-user-off", !shown);
      answersByKey[question.dataset.key] = shown ? answersIn(question) : [];
    }
  }

  // When the card itself has the focus, its first unanswered question counts as focused.
  function focusedQuestion(card) {
    const shown = shownQuestions(card);
    return (
      document.activeElement.closest("fieldset") ?? shown.find((question) => !answersIn(question).length) ?? shown[0]
    );
  }

  const option = (card, number) => focusedQuestion(card)?.querySelectorAll("[data-option]")[number - 1];
  const ownAnswerField = (card) => focusedQuestion(card)?.querySelector(OWN_ANSWER);

  // The question that gets the focus when the person leaves this field: the next one, once this one has an answer.
  function questionAfter(field) {
    const question = field.closest("fieldset");
    if (!question || !answersIn(question).length) return question;
    const shown = shownQuestions(field.form);
    return shown[shown.indexOf(question) + 1] ?? question;
  }

  function tick(input) {
    input.click();
    const next = input.type === "radio" ? questionAfter(input) : input;
    next.focus();
  }

  function onInput({ target }) {
    const question = target.closest(".card fieldset");
    if (!question) return;
    if (target.matches(OWN_ANSWER) && target.value.trim()) {
      for (const radio of question.querySelectorAll("[type=radio]")) radio.checked = false;
    }
    showDependent(target.form);
  }

  document.addEventListener("htmx:config:request", ({ target, detail }) => {
    for (const field of shownQuestions(target).map(replacedField)) {
      if (field) detail.ctx.request.body.delete(field.name);
    }
  });

  // A question may be left blank, but not by accident.
  function warnOfBlanks(event) {
    if (!event.submitter?.matches("[data-send]")) return;
    const form = event.target;
    const shown = shownQuestions(form);
    const blank = shown.filter((question) => !answersIn(question).length);
    const names = blank.map((question) => `“${question.dataset.text}”`).join(", ");
    if (!blank.length || blank.length === shown.length || lastWarning.get(form) === names) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    lastWarning.set(form, names);
    const them = blank.length > 1 ? "them" : "it";
    forms.showProblem(form, `You have not answered ${names}. Press Answer again to leave ${them} blank.`);
    blank[0].querySelector("input, textarea")?.focus();
  }

  document.addEventListener("input", onInput, { capture: true });
  document.addEventListener("submit", warnOfBlanks, { capture: true });

  return { questionAfter, answersOn, option, ownAnswerField, showDependent, tick };
})();

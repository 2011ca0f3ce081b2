/** Is told, in a phrase, of something that a viewer gets wrong or goes without. */
export type Complain = (fault: string) => void;

/** The same listener, told where each fault lies. */
export function within(place: string, complain: Complain): Complain {
  return (fault) => complain(`${place}: ${fault}`);
}

// The names of a win's parts.

export const kindOf = (win) => win.kind.replace("AWARD_KIND_", "").toLowerCase();
export const prizeName = (win) => win.title || win.award_id;

// It takes an address from an RPC or from an endpoint, which spell one of its fields differently.
export function addressLine({ recipient, phone, country, region, city, street, postalCode, postal_code: code }) {
  return [recipient, phone, country, region, city, street, postalCode ?? code].filter(Boolean).join(", ");
}
